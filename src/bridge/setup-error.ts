/** The bridge cannot start as it was asked to. The message is for the user, and needs no stack. */
export class SetupError extends Error {
  override name = "SetupError";
}
