/** A push service on loopback. It checks and decrypts with libraries that Transom doesn't use. */

import { createECDH, createPublicKey, randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { buffer } from "node:stream/consumers";
import ece from "http_ece";
import { jwtVerify } from "jose";

/** What a daemon's environment needs, to be allowed to reach it. */
export const PUSH_ENV = { TRANSOM_PUSH_TO_LOOPBACK: "1" };

const base64url = (bytes) => Buffer.from(bytes).toString("base64url");

/** Borrows the relay's certificate, which the daemons already trust. */
export async function startPushService(relay) {
  const mailboxes = new Map();
  const tls = { cert: readFileSync(relay.cert), key: readFileSync(relay.key) };
  const server = createServer(tls, async (request, response) => {
    const arrivedAt = performance.now();
    const [mailbox, body] = [mailboxes.get(request.url), await buffer(request)];
    mailbox?.arrivals.push(arrivedAt);
    try {
      const claims = await verify(request.headers, mailbox.vapidPublic, origin);
      const { privateKey, auth: authSecret } = mailbox;
      const plaintext = ece.decrypt(body, { version: "aes128gcm", privateKey, authSecret });
      const { status = 201, headers, text, after } = mailbox.answers.shift() ?? {};
      const push = JSON.parse(plaintext);
      mailbox.requests.push({ push, status, claims, arrivedAt, body, headers: request.headers });
      await after;
      response.writeHead(status, headers).end(text);
    } catch (error) {
      response.writeHead(403).end(error.message);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `https://127.0.0.1:${server.address().port}`;

  return {
    /** What a browser's `subscribe` gets. Put `{status, headers, text, after}` in `answers`. */
    mailbox(vapidPublic) {
      const [privateKey, path] = [createECDH("prime256v1"), `/push/${base64url(randomBytes(12))}`];
      const mailbox = {
        endpoint: origin + path,
        p256dh: base64url(privateKey.generateKeys()),
        auth: base64url(randomBytes(16)),
        vapidPublic,
        privateKey,
        answers: [],
        arrivals: [],
        requests: [],
        delivered: () => mailbox.requests.filter((it) => it.status === 201).map((it) => it.push),
      };
      mailboxes.set(path, mailbox);
      return mailbox;
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

export async function newVapid() {
  const { subtle } = crypto;
  const pair = await subtle.generateKey({ name: "ECDSA", namedCurve: "P-256" }, true, ["sign"]);
  return {
    vapidPublic: base64url(await subtle.exportKey("raw", pair.publicKey)),
    vapidPrivate: (await subtle.exportKey("jwk", pair.privateKey)).d,
  };
}

async function verify(headers, vapidPublic, audience) {
  const [, token, offered] = /^vapid t=(\S+), k=(\S+)$/.exec(headers.authorization);
  if (offered !== vapidPublic) throw new Error("not the key of this subscription");
  if (headers["content-encoding"] !== "aes128gcm" || !(headers.ttl > 0)) throw new Error("headers");
  const point = Buffer.from(vapidPublic, "base64url");
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map(base64url);
  const key = createPublicKey({ format: "jwk", key: { kty: "EC", crv: "P-256", x, y } });
  const options = { audience, algorithms: ["ES256"], requiredClaims: ["exp", "sub"] };
  const { payload } = await jwtVerify(token, key, options);
  if (payload.exp > Date.now() / 1000 + 24 * 3600) throw new Error("it lasts more than a day");
  return payload;
}
