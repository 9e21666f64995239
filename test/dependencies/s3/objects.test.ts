/** What the real SDK does to a bucket, and the effects that are made of it. */
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { GetObjectCommand, PutObjectCommand } from "@aws-sdk/client-s3";
import { Upload } from "@aws-sdk/lib-storage";
import { createPresignedPost } from "@aws-sdk/s3-presigned-post";
import { getSignedUrl } from "@aws-sdk/s3-request-presigner";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import type { Provider } from "../../../src/dependencies/dependency.js";
import type { State } from "../../../src/dependencies/state.js";
import { findProgram } from "../../../src/process/programs.js";
import { missing } from "../../support/needs.js";
import { listen, open, provide, readLog } from "../support.js";
import { connectS3 } from "./support.js";

vi.mock("../../../src/process/programs.js", { spy: true });

const ODD_KEY = "a b/ü+&(1)%.txt";
const MIB = 1024 * 1024;

describe.skipIf(missing("s3"))("a provided server", () => {
  let provider: Provider;
  let template: string;
  beforeAll(async () => {
    provider = await provide({ type: "s3" });
    await provider.seed?.(async ({ fields }) => {
      const { s3, Bucket, put, close } = connectS3(fields);
      template = Bucket;
      await s3.putObject({ Bucket, Key: "logo", Body: "logo", ContentType: "image/png", Metadata: { by: "setup" } });
      await Promise.all([put(ODD_KEY, "odd"), put("empty"), put("folder/")]);
      close();
    });
  });
  afterAll(() => provider?.close());

  async function world() {
    const instance = await provider.open();
    const client = connectS3(instance.fields);
    onTestFinished(() => instance.close());
    const state = instance.state as State;
    const mark = await state.mark();
    const changes = async (since = mark) =>
      (await state.changesSince(since)).rows.map(({ kind, row }) => [kind, ...Object.values(row)].join(" ")).sort();
    return { ...client, instance, state, mark, changes };
  }

  it("gives each world what setup left, and none another's bucket", async () => {
    const [one, other] = [await world(), await world()];
    await one.s3.deleteObject({ Bucket: one.Bucket, Key: "logo" });
    expect(await other.keys()).toEqual([ODD_KEY, "empty", "folder/", "logo"]);
    const logo = await other.s3.headObject({ Bucket: other.Bucket, Key: "logo" });
    expect(logo).toMatchObject({ ContentType: "image/png", Metadata: { by: "setup" } });
    for (const Bucket of [other.Bucket, template, "uploads"])
      await expect(one.s3.putObject({ Bucket, Key: "a", Body: "" })).rejects.toMatchObject({ name: "AccessDenied" });
    expect((await one.s3.headObject({ Bucket: template, Key: "logo" })).ContentLength).toBe(4);
    expect(await other.changes()).toEqual([]);
  });

  it("counts a stream, a multipart upload, a copy and a batch delete as what they do", async () => {
    const { s3, Bucket, instance, changes } = await world();
    const log = readLog(instance);
    const Body = Readable.from([Buffer.alloc(70_000), Buffer.alloc(30_000)]);
    await s3.putObject({ Bucket, Key: "stream", Body, ContentLength: 100_000, ContentType: "a/b" });
    const params = { Bucket, Key: "large", Body: Buffer.alloc(6 * MIB), ContentType: "video/mp4" };
    await new Upload({ client: s3, params }).done();
    await s3.copyObject({ Bucket, Key: "copy", CopySource: `${Bucket}/logo` });
    await s3.deleteObjects({ Bucket, Delete: { Objects: [{ Key: ODD_KEY }, { Key: "never there" }] } });
    await s3.createMultipartUpload({ Bucket, Key: "unfinished" });
    expect(await changes()).toEqual([
      "added copy 4 image/png",
      `added large ${6 * MIB} video/mp4`,
      "added stream 100000 a/b",
      `removed ${ODD_KEY} 3 text/plain`,
    ]);
    expect(log.calls.map(({ asked }) => asked.kind === "command" && asked.name).join(" ")).toBe(
      "PutObject CreateMultipartUpload UploadPart UploadPart CompleteMultipartUpload CopyObject DeleteObjects CreateMultipartUpload",
    );
  });

  it("takes presigned URLs and forms, and checks their signatures", async () => {
    const { instance, Bucket, changes } = await world();
    const { s3 } = connectS3(instance.fields, { requestChecksumCalculation: "WHEN_REQUIRED" });
    const upload = await getSignedUrl(s3, new PutObjectCommand({ Bucket, Key: "put" }));
    expect((await fetch(upload.replace("/put", "/other"), { method: "PUT", body: "x" })).status).toBe(403);
    await fetch(upload, { method: "PUT", body: "hello", headers: { "content-type": "a/b" } });
    expect(await (await fetch(await getSignedUrl(s3, new GetObjectCommand({ Bucket, Key: "put" })))).text()).toBe(
      "hello",
    );
    const { url, fields } = await createPresignedPost(s3, { Bucket, Key: "form", Fields: { "Content-Type": "c/d" } });
    const body = new FormData();
    for (const [name, value] of Object.entries({ ...fields, file: new Blob(["hi"]) })) body.set(name, value);
    expect((await fetch(url, { method: "POST", body })).status).toBe(204);
    expect(await changes()).toEqual(["added form 2 c/d", "added put 5 a/b"]);
  });

  it("sees other bytes and another type under a key, and undoes all of it", async () => {
    const { s3, Bucket, put, get, keys, state, changes } = await world();
    await s3.putObject({ Bucket, Key: "packed", Body: gzipSync("text"), ContentEncoding: "gzip" });
    const [mark, before] = [await state.mark(), await keys()];
    await Promise.all([put("logo", "LOGO", "image/png"), put(ODD_KEY, "odd", "a/b"), put("new/one", "1")]);
    await s3.deleteObject({ Bucket, Key: "packed" });
    expect(await changes(mark)).toEqual([
      `added ${ODD_KEY} 3 a/b`,
      "added logo 4 image/png",
      "added new/one 1 text/plain",
      "removed packed 24 application/octet-stream",
    ]);
    await state.restore(mark);
    expect([await changes(mark), await keys(), await get("logo")]).toEqual([[], before, "logo"]);
    await s3.putObjectTagging({ Bucket, Key: "logo", Tagging: { TagSet: [{ Key: "a", Value: "b" }] } });
    await expect(state.restore(mark)).rejects.toThrow("cannot be undone");
  });

  it("answers faults in S3's words", async () => {
    const { instance, get, put } = await world();
    for (const [fault, name] of [
      [{ kind: "error" }, "InternalError"],
      [{ kind: "read-only" }, "AccessDenied"],
      [{ kind: "status", status: 503, body: "" }, "SlowDown"],
      [{ kind: "status", status: 400, body: "<Error><Code>Own</Code></Error>" }, "Own"],
    ] as const) {
      await instance.setFault(fault);
      await expect(put("a", "x".repeat(3 * MIB))).rejects.toMatchObject({ name });
    }
    await instance.setFault({ kind: "status", status: 503, body: "", times: 2 });
    expect(await connectS3(instance.fields, { maxAttempts: 3 }).get("logo")).toBe("logo");
    await expect(get("a")).rejects.toMatchObject({ name: "NoSuchKey" });
  });

  it("can be named by a url, and is then not read", async () => {
    const { instance, Bucket, get } = await world();
    const { user, password } = instance.fields;
    const running = await open({
      type: "s3",
      url: `http://${user}:${password}@localhost:${instance.upstream?.port}/${Bucket}`,
    });
    await connectS3(running.fields).put("a", "through");
    expect([await get("a"), running.state, running.fields.bucket]).toEqual(["through", undefined, Bucket]);
  });

  it("can be started by a command, and is then given its bucket", async () => {
    const { fields, upstream } = (await world()).instance;
    const relay = `net.createServer((s) => stream.pipeline(s, net.connect(${upstream?.port}, "127.0.0.1"), s, () => {}))`;
    const start = `node -e '${relay}.listen(process.env.PORT, "127.0.0.1")'`;
    await expect(open({ type: "s3", start })).rejects.toThrow(/could not be given its bucket: the server answered 403/);
    const started = await open({ type: "s3", start, url: `http://${fields.user}:${fields.password}@localhost/made` });
    const mark = await (started.state as State).mark();
    await connectS3(started.fields).put("a", "1");
    expect(await started.state?.changesSince(mark)).toMatchObject({ rows: [{ kind: "added", row: { key: "a" } }] });
    await expect(started.state?.restore(mark)).rejects.toThrow("only a provided server's");
  });
});

it("refuses a url with no bucket", async () => {
  await expect(provide({ type: "s3", url: `http://127.0.0.1:${await listen(createServer())}` })).rejects.toThrow(
    "names no bucket",
  );
});

it("says how to get a server", async () => {
  vi.mocked(findProgram).mockReturnValue(undefined);
  await expect(provide({ type: "s3" })).rejects.toMatchObject({
    message: expect.stringContaining("needs weed"),
    details: { next: expect.stringContaining("conda-forge's seaweedfs") },
  });
});
