// The path cases, shared by the unit tests and the browser tests.

import more from "./more-paths.json";
import samples from "./paths.json";

export const sampleCases = samples.cases;
export const allCases = [...samples.cases, ...more.cases];
