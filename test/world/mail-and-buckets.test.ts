/** A developer's own mail server and bucket, in the shell or a .env file, and what commands get in their place. */
import { parse } from "dotenv";
import { expect, it } from "vitest";
import { parseConfig } from "../../src/project/config.js";
import { givenEnv } from "../../src/world/environment.js";
import { Survey } from "../../src/world/isolation/survey.js";

const FIELDS = {
  smtp: { host: "127.0.0.1", port: 4001, user: "app@example.com", password: "pw", url: "smtp://127.0.0.1:4001" },
  s3: { host: "127.0.0.1", port: 4002, user: "app", password: "pw", bucket: "app-1", url: "http://127.0.0.1:4002" },
};
const ENDPOINT = { AWS_ENDPOINT_URL_S3: FIELDS.s3.url };

/** What a command gets, which must be the same from the shell and from a file. */
function seen(variables: Record<string, string>, types = ["smtp", "s3"], env = {}) {
  const dependencies = Object.fromEntries(types.map((type) => [type, { type }]));
  const config = parseConfig(Buffer.from(JSON.stringify({ service: { start: "x", env }, dependencies })), "f.yaml");
  const text = Object.entries(variables).map(([name, value]) => `${name}=${value}\n`);
  const survey = new Survey(config, givenEnv(config), variables, [{ path: "/p/.env", text: text.join("") }]);
  const standIns = { fieldsOf: ({ name }) => FIELDS[name], named: {} };
  expect(parse(survey.text("/p/.env", standIns))).toEqual(survey.environment(standIns));
  return survey.environment(standIns);
}

it.each([
  [{ MAILER_DSN: "smtps://me:x@real.invalid" }, { MAILER_DSN: FIELDS.smtp.url }],
  [
    { SMTP_HOST: "real.invalid", SMTP_USER: "me", SMTP_PASS: "x", SMTP_SECURE: "true" },
    { SMTP_HOST: "127.0.0.1", SMTP_PORT: "4001", SMTP_USER: "app@example.com", SMTP_PASS: "pw", SMTP_SECURE: "false" },
  ],
  [
    { EMAIL_HOST: "real.invalid", EMAIL_PORT: "587", EMAIL_HOST_PASSWORD: "x", EMAIL_USE_TLS: "True" },
    { EMAIL_HOST: "127.0.0.1", EMAIL_PORT: "4001", EMAIL_HOST_PASSWORD: "pw", EMAIL_USE_TLS: "False" },
  ],
  [{ EMAIL_SERVER_HOST: "real.invalid" }, { EMAIL_SERVER_HOST: "127.0.0.1", EMAIL_SERVER_PORT: "4001" }],
  [{ SMTP_ADDRESS: "real.invalid" }, { SMTP_ADDRESS: "127.0.0.1", SMTP_PORT: "4001" }],
  [{ MAIL_SERVER: "real.invalid:587" }, { MAIL_SERVER: "127.0.0.1:4001" }],
  [
    { AWS_ACCESS_KEY_ID: "mine", AWS_SECRET_ACCESS_KEY: "x", AWS_PROFILE: "work", S3_BUCKET: "real" },
    { AWS_ACCESS_KEY_ID: "app", AWS_SECRET_ACCESS_KEY: "pw", S3_BUCKET: "app-1", ...ENDPOINT },
  ],
  [{ AWS_STORAGE_BUCKET_NAME: "real" }, { AWS_STORAGE_BUCKET_NAME: "app-1", ...ENDPOINT }],
  [{ BACKUPS: "s3://real/daily" }, { BACKUPS: "s3://app-1/daily", ...ENDPOINT }],
  ...["MINIO_SERVER_URL", "S3_API_ENDPOINT", "S3_UPLOAD_ENDPOINT", "BUCKET_ENDPOINT", "OBJECT_STORE_ENDPOINT"].map(
    (name) => [{ [name]: "http://real.invalid:9000" }, { [name]: FIELDS.s3.url }],
  ),
  ...["UPLOADS_BUCKET", "S3_BUCKET_UPLOADS"].map((name) => [{ [name]: "real" }, { [name]: "app-1", ...ENDPOINT }]),
  [{ S3_URL: "http://key:secret@real.invalid/real" }, { S3_URL: "http://app:pw@127.0.0.1:4002/app-1" }],
  [
    { SMTP_HOST_NAME: "real.invalid:25", SMTPHOST: "real.invalid:25" },
    { SMTP_HOST_NAME: "127.0.0.1:4001", SMTPHOST: "127.0.0.1:4001" },
  ],
  [{ S3_ENDPOINT: "https://real.invalid" }, { S3_ENDPOINT: FIELDS.s3.url }],
  [{ AWS_ENDPOINT_URL: "http://real.invalid:4566" }, { AWS_ENDPOINT_URL: FIELDS.s3.url }],
  [
    { MINIO_ENDPOINT: "real.invalid", MINIO_SECRET_KEY: "x", MINIO_USE_SSL: "1" },
    { MINIO_ENDPOINT: "127.0.0.1", MINIO_PORT: "4002", MINIO_SECRET_KEY: "pw", MINIO_USE_SSL: "0" },
  ],
])("replaces %j, and only where the type is declared", (variables, replaced) => {
  expect(seen(variables)).toEqual(replaced);
  expect(seen(variables, [])).toEqual(variables);
});

it("leaves alone what only sounds like it", () => {
  const variables = {
    MAIL_FROM_ADDRESS: "shop@example.com",
    ADMIN_EMAIL_ADDRESS: "ada@example.com",
    ADMIN_EMAIL_PASSWORD: "x",
    MAILER_HOST: "localhost:3000",
    MAIL_URL: "https://example.com/send",
    RATE_LIMIT_BUCKET: "10",
    AWS_REGION: "eu-west-1",
    STORAGE_KEY: "theme",
    FIREBASE_STORAGE_BUCKET: "other",
  };
  expect(seen(variables)).toEqual(variables);
});

it("leaves the login of a mail host that service.env gives on purpose", () => {
  const variables = { SMTP_PORT: "587", SMTP_PASSWORD: "x" };
  expect(seen(variables, ["smtp"], { SMTP_HOST: "staging.invalid" })).toEqual(variables);
});
