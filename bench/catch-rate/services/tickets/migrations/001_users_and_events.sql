CREATE TABLE users (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  email text NOT NULL UNIQUE,
  name text NOT NULL,
  token_hash text NOT NULL UNIQUE,
  created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE events (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  organizer_id uuid NOT NULL REFERENCES users,
  title text NOT NULL,
  venue text NOT NULL,
  starts_at timestamptz NOT NULL,
  price_cents integer NOT NULL CHECK (price_cents > 0),
  capacity integer NOT NULL,
  seats_left integer NOT NULL CHECK (seats_left BETWEEN 0 AND capacity),
  created_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX events_by_start ON events (starts_at, id);
