import type { ServiceConfig } from "../model/config.js";
import { listeningHost, startListening, usesContainers, waitUntilListening } from "../process/listener.js";
import { accepts, freePort } from "../process/ports.js";
import { joinHostPort, withoutBrackets } from "../util/host.js";
import type { ServiceProcess, StartSettings } from "./service-process.js";

/** The process of a world that takes requests, and where it does. */
export class Service {
  url = new URL("http://127.0.0.1");
  readonly formerUrls: URL[] = [];
  /** How long the latest start took to listen. */
  startMs = 0;
  /** Whether a container engine listens for it. */
  readonly isDelegated: boolean;
  #port = 0;

  constructor(
    readonly process: ServiceProcess,
    private readonly config: ServiceConfig,
    private readonly signal: AbortSignal,
  ) {
    this.isDelegated = usesContainers(config.start);
  }

  /** Returns once it accepts connections. `prepareStart` is asked again if the port turns out to be taken. */
  async start(prepareStart: (port: number) => StartSettings): Promise<void> {
    const { port, at, startTimeout: timeoutMs } = this.config;
    const began = performance.now();
    const options = { ...this.#listenOptions, subject: this.process.spec.subject, at, port, timeoutMs };
    const listener = await startListening((free) => this.process.launch(prepareStart(free)), options);
    this.startMs = performance.now() - began;
    this.#pointAt(listener.host, listener.port);
  }

  /** Like `start`, where it may exit or stay closed. Tells whether it listened within `timeoutMs`. */
  async tryStart(prepareStart: (port: number) => StartSettings, timeoutMs: number): Promise<boolean> {
    const port = this.config.port ?? (await freePort());
    const child = await this.process.launch(prepareStart(port));
    const host = await waitUntilListening(child, port, { ...this.#listenOptions, timeoutMs });
    this.#pointAt(host ?? withoutBrackets(this.url.hostname), port);
    return host !== undefined;
  }

  /** From now on, the end of any process that takes its requests is a crash. */
  watch(): Promise<void> {
    return this.process.watch(this.#port);
  }

  /** Whether it is our process that accepts connections at `url` now. */
  async isListening(): Promise<boolean> {
    const { child } = this.process;
    return !!child && (await listeningHost(child, this.#port, this.isDelegated)) !== undefined;
  }

  async holdsPort(port: number): Promise<boolean | undefined> {
    const sockets = this.isDelegated ? undefined : await this.process.child?.sockets("listening");
    return sockets?.some(({ localPort }) => localPort === port);
  }

  /** Under a supervisor such as `node --watch` the command lives on after a crash, and only the closed port shows it. */
  async checkListening(): Promise<void> {
    if (this.process.exit) return;
    if (await accepts(withoutBrackets(this.url.hostname), this.#port)) await this.process.check();
    else this.process.markLost("stopped listening");
  }

  get #listenOptions(): { delegated: boolean; signal: AbortSignal } {
    return { delegated: this.isDelegated, signal: this.signal };
  }

  #pointAt(host: string, port: number): void {
    if (this.#port !== 0) this.formerUrls.push(this.url);
    this.#port = port;
    this.url = new URL(`http://${joinHostPort(host, port)}`);
  }
}
