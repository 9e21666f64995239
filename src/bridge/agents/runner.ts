import { causeOf, Problem } from "../problem.js";
import type { Agent, Stop } from "./agent.js";
import { causeIn, problemOf } from "./failure.js";
import { firstInstalled, type Installed } from "./locate.js";
import { type Exit, runProcess } from "./process.js";
import { redact } from "./redact.js";
import { TrackRecord } from "./track-record.js";
import { Transcript } from "./transcript.js";
import { versionOf } from "./version.js";

export interface Reply {
  text: string;
  stop?: Stop;
}

const TAIL_CHARACTERS = 2000;

/** Asks the user's agent for text. Whatever the agent does, the outcome is a reply or a `Problem`. */
export class AgentRunner {
  readonly record = new TrackRecord();

  constructor(
    private readonly candidates: Agent[],
    private readonly extraArgs: string[],
    private readonly token: string,
  ) {}

  /** The one rule for "is there an agent?", shared by the probes and the requests. It runs nothing. */
  find(): Installed | undefined {
    return firstInstalled(this.candidates);
  }

  /** As `find`, but a missing agent is a 503. */
  require(): Installed {
    const installed = this.find();
    if (installed) return installed;
    const names = this.candidates.map(({ name }) => name).join(", ");
    const advice = this.candidates.length === 1 ? this.candidates[0]?.advice.install : undefined;
    throw new Problem("agent_not_installed", `No executable was found for the agent (${names}).`, {
      next_step: advice ?? "Install one of these agents, or start the bridge with --agent-command.",
    });
  }

  /** Rejects with the signal's reason if that fires before the agent has finished. */
  async ask(prompt: string, signal: AbortSignal, onText: (text: string) => void): Promise<Reply> {
    const installed = this.require();
    try {
      const reply = await this.run(installed, prompt, signal, onText);
      this.record.answered();
      return reply;
    } catch (error) {
      if (error instanceof Problem) this.record.failed(error);
      throw error;
    }
  }

  private async run(
    { agent, path }: Installed,
    prompt: string,
    signal: AbortSignal,
    onText: (text: string) => void,
  ): Promise<Reply> {
    const { args, stdin, env } = agent.launch(prompt);
    const transcript = new Transcript(agent, onText);
    const exit = await runProcess({
      path,
      args: [...args, ...this.extraArgs],
      stdin,
      env,
      signal,
      onStdout: (chunk) => transcript.stdout(chunk),
      onStderr: (chunk) => transcript.stderr(chunk),
    }).catch((error) => {
      if (error instanceof Problem || signal.aborted) throw error;
      throw new Problem("agent_failed", `The agent (${agent.name}) could not be started (${causeOf(error)}).`);
    });
    transcript.close();

    const { ending, reply } = transcript;
    if (ending?.type === "done") {
      const text = ending.text ?? reply;
      return { text: agent.restore?.(text) ?? text, stop: ending.stop };
    }
    if (!ending) signal.throwIfAborted();
    if (!agent.read && exit.code === 0) return { text: reply };
    const problem = this.explain(agent, transcript, exit);
    if (problem.status === 502 && agent.read) problem.extras.agent_version = await versionOf(path, signal);
    throw problem;
  }

  private explain(agent: Agent, { ending, log, reply }: Transcript, exit: Exit): Problem {
    // A plain command that fails may say why on either stream.
    const tail = redact(log.trim() || (agent.read ? "" : reply), this.token).slice(-TAIL_CHARACTERS);
    const evidence = { exit_code: exit.code, stderr_tail: tail };
    if (ending?.type === "failed") {
      const message = redact(ending.message, this.token).slice(0, TAIL_CHARACTERS) || "(no message)";
      return problemOf(agent, { ...ending, message }, evidence);
    }
    const telling = tail.split("\n").findLast(causeIn);
    if (telling) return problemOf(agent, { type: "failed", message: telling }, evidence);
    if (exit.code === 0) {
      return new Problem("agent_protocol", `The agent (${agent.name}) ended without giving a result.`, evidence);
    }
    const how = exit.signal ? `was ended by ${exit.signal}` : `exited with code ${exit.code}`;
    return new Problem("agent_failed", `The agent (${agent.name}) ${how}.`, evidence);
  }
}
