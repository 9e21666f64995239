/** The three model APIs that the agents speak, each reduced to a streamed text reply and an error. */

export type ErrorStatus = 401 | 429 | 500;

export interface Dialect {
  path: RegExp;
  /** The server-sent events of a reply made of these pieces. */
  events(pieces: string[]): object[];
  error(status: ErrorStatus): object;
}

const anthropic: Dialect = {
  path: /\/messages$/,
  events: (pieces) => [
    {
      type: "message_start",
      message: {
        id: "msg_mock",
        type: "message",
        role: "assistant",
        model: "mock",
        content: [],
        stop_reason: null,
        usage: { input_tokens: 1, output_tokens: 0 },
      },
    },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    ...pieces.map((text) => ({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } })),
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "end_turn", stop_sequence: null }, usage: { output_tokens: 1 } },
    { type: "message_stop" },
  ],
  error: (status) => ({
    type: "error",
    error: {
      401: { type: "authentication_error", message: "invalid x-api-key" },
      429: { type: "rate_limit_error", message: "This request would exceed your rate limit." },
      500: { type: "api_error", message: "The mock broke." },
    }[status],
  }),
};

const openai: Dialect = {
  path: /\/responses$/,
  events: (pieces) => {
    const item = { type: "message", id: "msg_mock", role: "assistant" };
    const content = [{ type: "output_text", text: pieces.join("") }];
    const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
    return [
      { type: "response.created", response: { id: "resp_mock" } },
      { type: "response.output_item.added", output_index: 0, item: { ...item, content: [] } },
      ...pieces.map((delta) => ({ type: "response.output_text.delta", item_id: item.id, delta })),
      { type: "response.output_item.done", output_index: 0, item: { ...item, content } },
      { type: "response.completed", response: { id: "resp_mock", usage } },
    ];
  },
  error: (status) => ({
    error: {
      401: { type: "invalid_request_error", code: "invalid_api_key", message: "Incorrect API key provided." },
      429: { type: "requests", code: "rate_limit_exceeded", message: "Rate limit reached for requests." },
      500: { type: "server_error", message: "The mock broke." },
    }[status],
  }),
};

const google: Dialect = {
  path: /:streamGenerateContent$/,
  events: (pieces) =>
    pieces.map((text, index) => ({
      candidates: [
        { content: { role: "model", parts: [{ text }] }, ...(index === pieces.length - 1 && { finishReason: "STOP" }) },
      ],
      usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
    })),
  error: (code) => ({
    error: {
      401: { code, status: "UNAUTHENTICATED", message: "Request had invalid authentication credentials." },
      429: { code, status: "RESOURCE_EXHAUSTED", message: "Resource has been exhausted (e.g. check quota)." },
      500: { code, status: "INTERNAL", message: "The mock broke." },
    }[code],
  }),
};

export const DIALECTS = [anthropic, openai, google];
