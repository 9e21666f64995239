CREATE TABLE users (
  id serial PRIMARY KEY,
  email text NOT NULL UNIQUE,
  token uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
  is_confirmed boolean NOT NULL DEFAULT false
);

CREATE TABLE invoices (
  id uuid PRIMARY KEY,
  user_id integer NOT NULL REFERENCES users,
  amount integer NOT NULL,
  status text NOT NULL DEFAULT 'open',
  receipt text
);
