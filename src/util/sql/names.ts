/** `users` for `public.users`. */
export function withoutSchema(table: string): string {
  return table.replace(/^.*\./, "");
}
