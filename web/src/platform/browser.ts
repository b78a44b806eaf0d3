/** Facts about the browser, and about where it loaded the app from. */

/** True for Safari, and for every browser on iOS. */
export const isWebKit = (): boolean => navigator.vendor.startsWith("Apple");

/** True on an iPhone or an iPad. Only Safari has `standalone`, and a Mac has no touch screen. */
export const isIos = (): boolean => "standalone" in navigator && navigator.maxTouchPoints > 0;

/** The origin that this app came from. */
export const appOrigin = (): string => location.origin;
