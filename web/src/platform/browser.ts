/** Facts about the browser. */

/** True for Safari, and for every browser on iOS. */
export const isWebKit = (): boolean => navigator.vendor.startsWith("Apple");

/** True on an iPhone or an iPad. Only Safari has `standalone`, and a Mac has no touch screen. */
export const isIos = (): boolean => "standalone" in navigator && navigator.maxTouchPoints > 0;
