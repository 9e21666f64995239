CREATE TABLE plans (
  name text PRIMARY KEY,
  seats integer NOT NULL
);

CREATE TABLE accounts (
  id serial PRIMARY KEY,
  email text NOT NULL,
  plan text NOT NULL REFERENCES plans
);
CREATE UNIQUE INDEX accounts_email ON accounts (email);

CREATE TABLE projects (
  id serial PRIMARY KEY,
  account_id integer NOT NULL REFERENCES accounts,
  name text NOT NULL
);
CREATE INDEX projects_account ON projects (account_id);
