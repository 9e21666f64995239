CREATE TABLE users (
  id serial PRIMARY KEY, email text NOT NULL UNIQUE, password_hash text NOT NULL,
  is_admin boolean NOT NULL DEFAULT false, credit integer NOT NULL DEFAULT 0, joined_at timestamptz DEFAULT now(),
  created_at timestamptz NOT NULL DEFAULT now(), updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE TABLE tokens (user_id integer PRIMARY KEY REFERENCES users ON DELETE CASCADE, token text NOT NULL, expires_at timestamptz);
CREATE TABLE coupons (code text PRIMARY KEY, amount integer NOT NULL, redeemed_by integer REFERENCES users ON DELETE SET NULL);
CREATE TABLE ledger (id bigserial PRIMARY KEY, user_id integer REFERENCES users ON DELETE CASCADE, amount integer, reason text, at timestamptz DEFAULT now());
CREATE INDEX ON ledger (user_id);
CREATE TABLE orders (id bigserial PRIMARY KEY, user_id integer REFERENCES users ON DELETE CASCADE, total integer, status text DEFAULT 'open');
CREATE TABLE events (kind text, n integer);
CREATE TABLE jobs (id serial PRIMARY KEY, kind text);
INSERT INTO coupons VALUES ('WELCOME', 500), ('OTHER', 100);
INSERT INTO users (id, email, password_hash) VALUES (0, 'house@example.com', '!');
