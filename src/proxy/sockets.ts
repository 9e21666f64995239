import { connect, isIP, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";

/** The first byte that a client sends when it begins TLS. */
export const TLS_HANDSHAKE = 0x16;

export interface Upstream {
  host: string;
  port: number;
  /** Set to speak TLS to it: the name or address that its certificate must carry. */
  tlsName?: string;
}

/** A connection that stays writable after the other side's FIN. */
export function dial({ host, port, tlsName }: Upstream): Socket {
  const options = { host, port, allowHalfOpen: true };
  const socket =
    tlsName === undefined
      ? connect(options)
      : connectTls({ ...options, servername: isIP(tlsName) ? undefined : tlsName });
  return socket.setNoDelay(true);
}

/** Closes with a TCP reset. The system refuses that once a FIN is on its way, and then a plain close has to do. */
export function reset(socket: Socket): void {
  if (socket.destroyed || socket.writableEnded) socket.destroy();
  else socket.resetAndDestroy();
}
