CREATE TABLE sessions (token text PRIMARY KEY, name text NOT NULL, hits integer NOT NULL DEFAULT 0);
CREATE TABLE notes (id serial PRIMARY KEY, owner text NOT NULL, title text NOT NULL UNIQUE, words integer NOT NULL DEFAULT 40);
CREATE TABLE remarks (id serial PRIMARY KEY, note_id integer NOT NULL, text text);
CREATE TABLE audit (note_id integer, what text);
CREATE TABLE plans (id integer PRIMARY KEY, words integer NOT NULL);
INSERT INTO plans VALUES (1, 40);
