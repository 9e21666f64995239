import { writeFileSync } from "node:fs";
import { basename } from "node:path";
import type { Script } from "../../faults/fault-type.js";
import { faultType } from "../../faults/index.js";
import type { Fault } from "../../model/fault.js";
import { shellQuote } from "../../util/text.js";
import { copyInput } from "./input-script.js";
import type { RunFiles } from "./runs.js";
import { tool } from "./tools.js";

export interface ScriptFiles {
  program: string;
  runs: RunFiles;
  /** Exists for as long as the fault is in force. */
  latch: string;
  /** What a fault prints. */
  output: string;
}

/** Cut off from the caller's pipes, so that the caller never waits on it. */
function sleep(seconds: number): string {
  return `${tool("sleep")} ${seconds.toFixed(3)} </dev/null >/dev/null 2>&1`;
}

function piecesFor({ program, latch, output }: ScriptFiles): Script {
  return {
    run: `exec ${shellQuote(program)} "$@"`,
    inForce: `[ -e ${shellQuote(latch)} ]`,
    // The caller may never close its end.
    discardInput: `{ ${tool("cat")} <&3 >/dev/null 2>&1 & } 3<&0`,
    sleep,
    print(text) {
      writeFileSync(output, text);
      return `${tool("cat")} ${shellQuote(output)}`;
    },
    fail: (reason) => [`printf '%s\\n' ${shellQuote(`${basename(program)}: ${reason}`)} >&2`, "exit 1"],
  };
}

/** Waits to be told the run's way, and takes it. A reset is a kill here. `lines` are what would run otherwise. */
function awaitWay(runs: RunFiles, pieces: Script, lines: string[]): string[] {
  const folder = shellQuote(runs.folder);
  const file = `${folder}/$$.way`;
  return [
    `until [ -s ${file} ]; do [ -d ${folder} ] || exit 1; ${sleep(0.005)}; done`,
    // The file is emptied for the next run that has this id.
    `read -r _way <${file}; : >${file}`,
    "case $_way in",
    ...["error)", ...(faultType("error").program?.({ kind: "error" }, pieces) ?? []), ";;"],
    "cut) kill -KILL $$ ;;",
    ...["lost) (", ...lines, ") >/dev/null 2>&1; kill -KILL $$ ;;"],
    "esac",
  ];
}

/**
 * With no fault or trap on, and no input wanted, it only tells of the run and becomes the program,
 * so everything else passes through by itself. Gives nothing where the fault is that there is no program.
 */
export function standInScript(fault: Fault | undefined, files: ScriptFiles): string | undefined {
  const pieces = piecesFor(files);
  const lines = (fault && faultType(fault.kind).program?.(fault, pieces)) ?? [pieces.run];
  if (lines === "missing") return undefined;
  const { runs } = files;
  const tell = (mark: string): string => `echo "$$${fault ? "!" : ""}${mark}$_input" >>${shellQuote(runs.list)}`;
  return [
    "#!/bin/sh",
    // With no arguments, the format would still be printed once.
    `printf '%s\\0' - "$@" >${shellQuote(runs.folder)}/$$.args`,
    ...copyInput(runs),
    ...[`if [ -e ${shellQuote(runs.armed)} ]; then`, tell("?"), ...awaitWay(runs, pieces, lines)],
    ...["else", tell(""), "fi"],
    ...lines,
    "",
  ].join("\n");
}
