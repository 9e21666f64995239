import { guess, type Reader } from "../clues.js";

export const readLaravel: Reader = ({ read }) => {
  if (read("artisan") === undefined) return {};
  const path = /\bhealth:\s*["'](\/[^"']*)/.exec(read("bootstrap/app.php") ?? "")?.[1];
  return {
    // Without --no-reload it keeps most variables from the server.
    start: guess("php artisan serve --no-reload --host=127.0.0.1 --port=$PORT", "artisan"),
    migrate: guess("php artisan migrate --force", "artisan"),
    ready: guess(path === undefined ? undefined : { path }, "bootstrap/app.php"),
    packages: read("composer.json")?.match(/(?<=")[\w-]+\/[\w-]+(?=":)/g) ?? [],
  };
};
