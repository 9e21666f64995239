CREATE TABLE users (session text PRIMARY KEY, name text NOT NULL, prints integer NOT NULL DEFAULT 0);
CREATE TABLE bans (name text PRIMARY KEY);
CREATE TABLE settings (name text PRIMARY KEY, value text NOT NULL);
CREATE TABLE followers (name text NOT NULL, follower text NOT NULL);
CREATE TABLE albums (id serial PRIMARY KEY, owner text NOT NULL, title text NOT NULL);
CREATE TABLE photos (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), album_id integer NOT NULL REFERENCES albums, title text NOT NULL);
CREATE TABLE editions (name text PRIMARY KEY, remaining integer NOT NULL);
INSERT INTO editions VALUES ('harbour', 500);
