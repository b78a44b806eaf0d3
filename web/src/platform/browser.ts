/** The engine that some of the transports' rules depend on. */

/** True for Safari, and for every browser on iOS. */
export const isWebKit = (): boolean => navigator.vendor.startsWith("Apple");
