CREATE TABLE users (token text PRIMARY KEY, kind text NOT NULL, name text NOT NULL UNIQUE, visits integer NOT NULL DEFAULT 20 CHECK (visits <= 20));
CREATE TABLE slots (id serial PRIMARY KEY, stylist text NOT NULL, day date NOT NULL, price integer, is_free boolean NOT NULL DEFAULT true, UNIQUE (stylist, day));
CREATE TABLE bookings (id serial PRIMARY KEY, slot_id integer NOT NULL REFERENCES slots, client text NOT NULL, is_open boolean NOT NULL DEFAULT true);
CREATE TABLE albums (id serial PRIMARY KEY, owner text NOT NULL, title text NOT NULL UNIQUE);
CREATE TABLE audit (id serial PRIMARY KEY, what text NOT NULL);
