/** What init makes of workers, mail, files and other services. */
import { describe, expect, it } from "vitest";
import { initIn, nodeProject } from "./init-support.js";

const reading = (...names: string[]) => names.map((name) => `process.env.${name};`).join("\n");

function nodeReading(names: string[], files = {}, packages: string[] = []) {
  return initIn({ "package.json": nodeProject(packages), "server.js": reading(...names), ...files });
}

const workersOf = ({ service }) => service.workers.map(({ name, start, env }) => ({ name, start, env }));

describe("workers", () => {
  it("come from a Procfile, with its release as the migration and the build that they need", async () => {
    const found = await initIn({
      "package.json": nodeProject(["pg"], { build: "tsc" }),
      "server.js": reading("DATABASE_URL"),
      Procfile: `web: node server.js
mailer: node dist/mail.js
clock: node clock.js
bot: node bot.js
css: tailwindcss --watch
release: node migrate.js`,
    });
    expect(workersOf(found)).toEqual([{ name: "mailer", start: "node dist/mail.js", env: {} }]);
    expect(found.service.migrate).toBe("npm run build && node migrate.js");
    expect(found.said.match(/(?<=Unsure of service\.workers\.)\w+/g)).toEqual(["clock", "bot"]);
    expect(found.text).toContain("# clock: { start: node clock.js }");
  });

  it("come from those services of a Compose file that run this folder's code", async () => {
    const found = await nodeReading(["DATABASE_URL"], {
      "src/tasks.js": "",
      "compose.yaml": `services:
  api: { build: ., image: shop, ports: ["3000:3000"], environment: { QUEUE: web, CONCURRENCY: 2 } }
  worker:
    build: { context: ./ }
    command: [node, worker.js, "two words"]
    environment: [QUEUE=mail, CONCURRENCY=2, WORKER_TOKEN=hidden, REDIS_URL=redis://redis]
  jobs: { image: shop, command: sh -c "node jobs.js $$HOME" }
  consumer: { build: ., command: /start-consumer }
  queue: { build: . }
  sidekiq: { build: ., command: node tasks.js }
  migrate: { build: ., command: node migrate.js }
  pdf-worker: { build: ./pdf, command: node worker.js }
  db: { image: postgres, command: postgres -c max_worker_processes=4 }`,
    });
    expect(workersOf(found)).toEqual([
      { name: "worker", start: "node worker.js 'two words'", env: { QUEUE: "mail" } },
      { name: "jobs", start: 'sh -c "node jobs.js $HOME"', env: {} },
    ]);
    expect(found.service.setup).toBe("node migrate.js");
    expect(found.said).toMatch(/workers\.consumer, .*a path within the image/);
    expect(found.said).toMatch(/workers\.queue, .*its image's own/);
    expect(found.said).toMatch(/workers\.sidekiq, .*tasks is in another folder/);
    expect(found.said).toContain("builds pdf-worker from another folder");
  });

  it("are taken from one file only, run in the project's Python, and are missed aloud", async () => {
    const python = await initIn({
      Procfile: "web: gunicorn shop\nworker: celery -A shop worker",
      "compose.yml": "services: { web: { build: . }, celery: { build: ., command: celery -A shop worker } }",
      "uv.lock": "",
    });
    expect(workersOf(python)).toEqual([{ name: "worker", start: "uv run celery -A shop worker", env: {} }]);
    expect((await nodeReading([], {}, ["bullmq"])).said).toContain("bullmq is used, and no worker was found");
  });

  it.each([
    ["gunicorn shop", "gunicorn --threads 32 shop"],
    ["gunicorn --threads=2 shop", "gunicorn --threads=2 shop"],
    ["gunicorn -k gevent shop", "gunicorn -k gevent shop"],
  ])("stand beside a web process that takes two requests at once: %s", async (web, start) => {
    expect((await initIn({ Procfile: `web: ${web}` })).service.start).toBe(start);
  });
});

describe("mail", () => {
  it("is caught under each spelling of its variables, with TLS off", async () => {
    const names = ["EMAIL_HOST", "EMAIL_PORT", "EMAIL_HOST_USER", "EMAIL_HOST_PASSWORD", "EMAIL_USE_TLS"];
    const { service, types } = await nodeReading([...names, "ADMIN_EMAIL_PASSWORD", "IMAP_HOST"], {
      ".env.example": "EMAIL_USE_TLS=True\nEMAIL_PORT=587",
    });
    expect(types).toEqual({ mail: "smtp" });
    expect(service.env).toEqual({
      EMAIL_HOST: "${{ mail.host }}",
      EMAIL_PORT: "${{ mail.port }}",
      EMAIL_HOST_USER: "${{ mail.user }}",
      EMAIL_HOST_PASSWORD: "${{ mail.password }}",
      EMAIL_USE_TLS: "False",
    });
    const byUrl = await nodeReading(["EMAIL_SERVER"], { ".env.example": "EMAIL_SERVER=smtps://mail.invalid" });
    expect(byUrl.service.env).toEqual({ EMAIL_SERVER: "${{ mail.url }}" });
  });

  it("is left alone, and aloud, where the code fixes the port or the whole address", async () => {
    const { types, said } = await nodeReading(["SMTP_HOST"]);
    expect(types).toEqual({});
    expect(said).toContain("reads SMTP_HOST and no port");
    expect((await nodeReading([], {}, ["nodemailer"])).said).toContain("address for nodemailer");
  });
});

describe("files", () => {
  it("get an s3 dependency, whose endpoint is a URL or a host as the client takes it", async () => {
    const aws = await nodeReading(["S3_ENDPOINT", "S3_BUCKET", "S3_ACCESS_KEY", "S3_SECRET_KEY", "S3_PUBLIC_URL"]);
    expect(aws.types).toEqual({ files: "s3" });
    expect(aws.service.env).toEqual({
      S3_ENDPOINT: "${{ files.url }}",
      S3_BUCKET: "${{ files.bucket }}",
      S3_ACCESS_KEY: "${{ files.user }}",
      S3_SECRET_KEY: "${{ files.password }}",
      AWS_REGION: "${{ files.region }}",
    });
    const minio = await nodeReading(["MINIO_ENDPOINT", "MINIO_PORT", "MINIO_BUCKET", "MINIO_USE_SSL"], {}, ["minio"]);
    expect(minio.service.env).toMatchObject({ MINIO_ENDPOINT: "${{ files.host }}", MINIO_USE_SSL: "false" });
  });

  it("are unsure with no endpoint, left out where storage is local, and not taken from AWS's keys alone", async () => {
    const bare = await nodeReading(["S3_BUCKET"]);
    expect(bare.service.env.AWS_ENDPOINT_URL_S3).toBe("${{ files.url }}");
    expect(bare.said).toContain("Unsure of dependencies.files");
    const [names, example] = [["S3_BUCKET", "FILE_DRIVER"], { ".env.example": "FILE_DRIVER=local" }];
    expect((await nodeReading(names, example)).types).toEqual({});
    expect((await nodeReading(["S3_BUCKET", "USE_S3"], { ".env.example": "USE_S3=false" })).types).toEqual({});
    expect((await nodeReading(names, { ...example, ".env": "FILE_DRIVER=s3" })).types).toEqual({ files: "s3" });
    expect((await nodeReading(["AWS_ACCESS_KEY_ID", "AWS_REGION", "RATE_BUCKET"])).types).toEqual({});
  });
});

describe("base URLs", () => {
  it("lead to a stub, or to the service itself", async () => {
    const names = [
      "TAX_API_URL",
      "STRIPE_HOST",
      "STRIPE_PORT",
      "STRIPE_PROTOCOL",
      "APP_URL",
      "LINKS",
      "PORT",
      "FRONTEND_BASE_URL",
    ];
    const example = "PORT=3000\nLINKS=http://localhost:3000/go\nFRONTEND_BASE_URL=http://localhost:5173";
    const { service, types, said } = await nodeReading(names, { ".env.example": example }, ["stripe"]);
    expect(types).toEqual({ "tax-api": "http", "stripe-api": "http" });
    expect(service.env).toEqual({
      TAX_API_URL: "${{ tax-api.url }}",
      STRIPE_HOST: "${{ stripe-api.host }}",
      STRIPE_PORT: "${{ stripe-api.port }}",
      STRIPE_PROTOCOL: "http",
      APP_URL: "http://127.0.0.1:${{ port }}",
      LINKS: "http://127.0.0.1:${{ port }}/go",
      FRONTEND_BASE_URL: "http://localhost:5173",
    });
    expect(said).not.toContain("real provider");
  });

  it("are missed aloud where an SDK knows its own", async () => {
    expect((await nodeReading(["STRIPE_SECRET_KEY"], {}, ["stripe"])).said).toMatch(/for stripe, so .* real provider/);
  });
});
