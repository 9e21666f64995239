CREATE TABLE reservations (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  event_id uuid NOT NULL REFERENCES events,
  user_id uuid NOT NULL REFERENCES users,
  seats integer NOT NULL CHECK (seats > 0),
  total_cents integer NOT NULL CHECK (total_cents > 0),
  status text NOT NULL DEFAULT 'held'
    CHECK (status IN ('held', 'paying', 'paid', 'declined', 'cancelled', 'refunding', 'refunded')),
  payment_method text,
  charge_id text,
  refund_id text,
  created_at timestamptz NOT NULL DEFAULT now()
);

-- A double click, or a retry after a lost answer, must not hold a second set of seats.
CREATE UNIQUE INDEX reservations_one_unpaid ON reservations (event_id, user_id) WHERE status IN ('held', 'paying');

CREATE TABLE tickets (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  reservation_id uuid NOT NULL REFERENCES reservations,
  number integer NOT NULL,
  UNIQUE (reservation_id, number)
);
