-- no transaction
CREATE INDEX CONCURRENTLY IF NOT EXISTS reservations_by_user ON reservations (user_id);
