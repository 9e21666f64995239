export function quoteName(name = ""): string {
  return `"${name.replaceAll('"', '""')}"`;
}
