INSERT INTO plans VALUES ('free', 1), ('team', 10), ('company', 500);
INSERT INTO accounts (email, plan) VALUES ('ada@example.com', 'team');
INSERT INTO projects (account_id, name) VALUES (1, 'engine'), (1, 'notes');
