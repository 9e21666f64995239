import { guess, type Reader } from "../clues.js";

export const readProcfile: Reader = ({ read }) => {
  const text = read("Procfile") ?? "";
  const command = (type: string): string | undefined => new RegExp(`^${type}:[ \\t]*(.*\\S)`, "m").exec(text)?.[1];
  const web = command("web");
  const release = command("release");
  return {
    // `npm start` says no more than package.json does.
    start: /^(npm|pnpm|yarn)( run)? start$/.test(web ?? "") ? [] : guess(web, "Procfile"),
    // A release command may also deploy or notify, which a drill must not do.
    migrate: /^[^&;]*(migrat|upgrade head)[^&;]*$/.test(release ?? "") ? guess(release, "Procfile") : [],
  };
};
