/** The secrets in a response's new fields. Only `StoredSecret` holds a value, and it never enters the history. */

/** What shows a value to be a secret. */
export type SecretSign =
  /** `column` is `users.password_hash`. */
  | { kind: "stored"; dependency: string; column: string }
  /** `format` is `a bcrypt hash`. */
  | { kind: "format"; format: string }
  | { kind: "name" };

export interface ExposedSecret {
  /** With `[*]` for every index: `$.users[*].password_hash`. For JSON within a string, the path to the string. */
  where: string;
  /** The path within that string. */
  inner?: string;
  sign: SecretSign;
}

export interface Exposure {
  secrets: ExposedSecret[];
  /** The `where` of each of the step's additions that holds one of them. */
  additions: string[];
  /** The databases whose secrets could not all be compared with the new fields. */
  unread: { dependency: string; reason: string }[];
}

export type ColumnTest = (table: string, column: string) => boolean;

export interface StoredSecret {
  column: string;
  value: string;
}

export interface StoredSecrets {
  values: StoredSecret[];
  /** Why there may be more. */
  gap?: string;
}
