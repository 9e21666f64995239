// A mail server that keeps subjects. `VRFY list` gives them, and `VRFY clear` forgets them.
import { SMTPServer } from "smtp-server";
import { SMTPConnection } from "smtp-server/lib/smtp-connection.js";

let subjects = [];

SMTPConnection.prototype.handler_VRFY = function (command, done) {
  if (String(command).endsWith("clear")) subjects = [];
  this.send(250, JSON.stringify(subjects));
  done();
};

new SMTPServer({
  logger: false,
  authOptional: true,
  disableReverseLookup: true,
  onRcptTo: ({ address }, _session, done) => done(address.startsWith("nobody") ? new Error("No such user") : null),
  async onData(stream, _session, done) {
    const chunks = await stream.toArray().catch(() => undefined);
    if (!chunks) return;
    subjects.push(/^Subject: (.*)/m.exec(Buffer.concat(chunks))[1]);
    done();
  },
})
  .on("error", () => {})
  .listen(process.env.PORT, "127.0.0.1");
