import { dirname } from "node:path";

/** The folders above this one, nearest first. */
export function foldersAbove(folder: string): string[] {
  return dirname(folder) === folder ? [] : [dirname(folder), ...foldersAbove(dirname(folder))];
}

/** Whether `path` is the folder or is under it, going by their text alone. */
export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}
