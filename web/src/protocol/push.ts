/** The messages about activity and Web Push. */

export interface Subscription {
  endpoint: string;
  p256dh: string;
  auth: string;
  vapidPublic: string;
  vapidPrivate: string;
}

export type NotifyRequest =
  | { type: "watch"; ref: number; visible: boolean }
  | ({ type: "pushSubscribe" } & Subscription)
  | { type: "pushUnsubscribe" }
  | { type: "pushTest" };

/** What a push decrypts to. */
export interface Push {
  machine: string;
  machineName: string;
  session?: string;
  title: string;
  body: string;
  offer?: number;
  waiting: number;
}
