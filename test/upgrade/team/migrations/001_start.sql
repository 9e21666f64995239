CREATE TABLE users (
  id serial PRIMARY KEY,
  email text NOT NULL UNIQUE,
  name varchar(50) NOT NULL,
  nickname text,
  role text NOT NULL DEFAULT 'member'
);
CREATE TABLE logins (id serial PRIMARY KEY, user_id integer NOT NULL, source text);
CREATE TABLE invoices (id serial PRIMARY KEY, amount integer NOT NULL);
