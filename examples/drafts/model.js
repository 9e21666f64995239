#!/usr/bin/env node
/** Stands for a model's command line. Compiling takes 300 to 600 ms, and some prompts get an empty reply. */
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const prompt = await text(process.stdin);
if (process.argv[2] === "compile") {
  await sleep(300 + Math.random() * 300);
  console.log("brief and friendly");
} else if (prompt !== "...") {
  console.log(`Thanks for writing about ${prompt}.`);
}
