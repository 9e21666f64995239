CREATE TABLE promo_codes (
  event_id uuid NOT NULL REFERENCES events,
  code text NOT NULL,
  percent_off integer NOT NULL CHECK (percent_off BETWEEN 1 AND 90),
  redeemed_at timestamptz,
  PRIMARY KEY (event_id, code)
);

ALTER TABLE reservations ADD COLUMN promo_code text;
