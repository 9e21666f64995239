import type { Reader } from "../clues.js";
import { probeIn } from "./health-command.js";

/** Only its health check. Its commands are written for the image's files, and not for this folder. */
export const readDockerfile: Reader = ({ read }) => {
  const text = (read("Dockerfile") ?? "").replaceAll("\\\n", " ");
  return { ready: probeIn(/^HEALTHCHECK .*/m.exec(text)?.[0] ?? "", "Dockerfile") };
};
