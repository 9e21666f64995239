CREATE TABLE users (id serial PRIMARY KEY, email text NOT NULL UNIQUE, credit integer NOT NULL DEFAULT 0, created_at timestamptz DEFAULT now());
CREATE TABLE profiles (user_id integer PRIMARY KEY REFERENCES users ON DELETE CASCADE, name text);
CREATE TABLE coupons (code text PRIMARY KEY, amount integer NOT NULL, redeemed_by integer);
CREATE TABLE ledger (id bigserial PRIMARY KEY, user_id integer REFERENCES users ON DELETE CASCADE, amount integer, reason text);
CREATE TABLE orders (
  id serial PRIMARY KEY, key text UNIQUE, user_id integer REFERENCES users ON DELETE CASCADE, total integer,
  status text NOT NULL DEFAULT 'pending', attempts integer NOT NULL DEFAULT 1
);
CREATE TABLE outbox (id serial PRIMARY KEY, order_id integer, sent_at timestamptz);
CREATE TABLE views (user_id integer);
CREATE TABLE events (kind text);
CREATE TABLE rates (day text PRIMARY KEY);
CREATE INDEX ON ledger (user_id);
CREATE INDEX ON orders (user_id);
INSERT INTO coupons VALUES ('WELCOME', 500), ('SPRING', 100);
INSERT INTO users (id, email, credit) VALUES (0, 'house@example.com', 10000);
