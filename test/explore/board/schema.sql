CREATE TABLE posts (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), author text NOT NULL, title text NOT NULL, is_pinned boolean NOT NULL DEFAULT true, hidden_at timestamptz);
CREATE TABLE likes (post_id uuid NOT NULL REFERENCES posts ON DELETE CASCADE, fan text NOT NULL);
CREATE TABLE basket (id serial PRIMARY KEY, owner text NOT NULL, sku text NOT NULL);
CREATE TABLE reset_tokens (id serial PRIMARY KEY, owner text NOT NULL);
CREATE TABLE labels (post_id uuid NOT NULL, title text NOT NULL, PRIMARY KEY (post_id, title));
