const MIB = 1024 * 1024;

/** Past one of these, firedrill refuses at once and says which. */
export const LIMITS = {
  /** Bytes in `firedrill.yaml` or a drill file. */
  fileBytes: 4 * MIB,
  /** Levels of nesting in a file or a JSON response. */
  nesting: 100,
  /** Values in a file once its YAML aliases are expanded. */
  expandedValues: 1_000_000,
  /** Bytes in a response body, before and after decompression. */
  responseBytes: 16 * MIB,
  /** Bytes of a body that `record` writes out as JSON or text. */
  recordedBytes: 256 * 1024,
  /** Words and marks, other than ids, in which a text may differ between the two runs of `record`. */
  textEdits: 2000,
} as const;

export function describeBytes(bytes: number): string {
  return bytes >= MIB ? `${Math.round(bytes / MIB)} MiB` : `${Math.round(bytes / 1024)} KiB`;
}
