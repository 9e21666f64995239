/** The lexer is in `util`, since the rules and the guard read SQL too. */
export * from "../../../util/sql/tokens.js";
