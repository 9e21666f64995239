/** The few calls that firedrill makes to an S3 server on its own account. They do not pass the proxy. */
import { Agent, type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import aws4 from "aws4";
import { decodeXML } from "entities/decode";
import { joinHostPort } from "../../util/host.js";
import { decodePart } from "../network/address.js";
import type { Server } from "../network/server.js";

const SILENCE_MS = 60_000;

const DEFAULT_REGION = "us-east-1";

export interface Listed {
  key: string;
  etag: string;
  size: number;
}

/** The server answered, with an error. */
export class S3Error extends Error {
  constructor(
    readonly status: number,
    code = "",
  ) {
    super(`the server answered ${status} ${code}`.trim());
  }
}

function textIn(xml: string, tag: string): string | undefined {
  const content = new RegExp(`<${tag}>([^<]*)</${tag}>`).exec(xml)?.[1];
  return content && decodeXML(content);
}

export class Bucket {
  readonly name: string;
  readonly region: string;
  readonly #agent = new Agent({ keepAlive: true, timeout: 1000, maxSockets: 8 });

  /** The one that the path of the server's URL names. */
  constructor(private readonly server: Pick<Server, "host" | "port" | "parts">) {
    const { path = "", query } = server.parts;
    this.name = decodePart(path.split("/")[1]);
    this.region = new URLSearchParams(query).get("region") ?? DEFAULT_REGION;
  }

  async create(): Promise<void> {
    const place = `<CreateBucketConfiguration><LocationConstraint>${this.region}</LocationConstraint></CreateBucketConfiguration>`;
    await this.#call("PUT", `/${this.name}`, {}, Buffer.from(this.region === DEFAULT_REGION ? "" : place));
  }

  exists(): Promise<boolean> {
    return this.#call("HEAD", `/${this.name}`).then(
      () => true,
      (error: unknown) => (error instanceof S3Error && error.status === 404 ? false : Promise.reject(error)),
    );
  }

  /** With its objects, on a server that allows that. */
  async destroy(): Promise<void> {
    await this.#call("DELETE", `/${this.name}`);
  }

  /** Stops once it has more than `most`. */
  async list(most: number): Promise<Listed[]> {
    const all: Listed[] = [];
    let token: string | undefined;
    do {
      const from = token ? `&continuation-token=${encodeURIComponent(token)}` : "";
      const page = await this.#call("GET", `/${this.name}?list-type=2${from}`);
      for (const [entry] of page.matchAll(/<Contents>.*?<\/Contents>/gs)) {
        const [key = "", etag = "", size] = ["Key", "ETag", "Size"].map((tag) => textIn(entry, tag));
        all.push({ key, etag: etag.replaceAll('"', ""), size: Number(size) });
      }
      token = textIn(page, "IsTruncated") === "true" ? textIn(page, "NextContinuationToken") : undefined;
    } while (token && all.length <= most);
    return all;
  }

  get(key: string): Promise<IncomingMessage> {
    return this.#send("GET", this.#pathOf(key));
  }

  async put(key: string, headers: Record<string, string>, body: Buffer): Promise<void> {
    await this.#call("PUT", this.#pathOf(key), headers, body);
  }

  async copyFrom(source: Bucket, key: string): Promise<void> {
    const answer = await this.#call("PUT", this.#pathOf(key), { "x-amz-copy-source": source.#pathOf(key) });
    // A copy can fail after its status has been sent.
    if (answer.includes("<Error>")) throw new S3Error(200, textIn(answer, "Code"));
  }

  async remove(key: string): Promise<void> {
    await this.#call("DELETE", this.#pathOf(key));
  }

  close(): void {
    this.#agent.destroy();
  }

  #pathOf(key: string): string {
    return `/${this.name}/${key.split("/").map(encodeURIComponent).join("/")}`;
  }

  async #call(method: string, path: string, headers = {}, body?: Buffer): Promise<string> {
    return text(await this.#send(method, path, headers, body));
  }

  async #send(method: string, path: string, own = {}, body?: Buffer): Promise<IncomingMessage> {
    const { host, port, parts } = this.server;
    const { headers } = aws4.sign(
      {
        ...{ service: "s3", region: this.region, host: joinHostPort(host, port), method, path },
        headers: { ...own, "content-length": body?.length ?? 0, "x-amz-content-sha256": "UNSIGNED-PAYLOAD" },
      },
      { accessKeyId: decodePart(parts.user), secretAccessKey: decodePart(parts.password) },
    );
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const call = request({ host, port, method, path, headers, agent: this.#agent }, resolve).on("error", reject);
      call.setTimeout(SILENCE_MS, () => call.destroy(new Error("the server did not answer"))).end(body);
    });
    const status = response.statusCode ?? 0;
    if (status >= 300) throw new S3Error(status, textIn(await text(response), "Code"));
    return response;
  }
}
