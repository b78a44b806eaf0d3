// A stand-in for a phone's photo, which is too large to keep in the repository.

/**
 * Runs in a page, and gives a JPEG of 4032 by 3024 pixels and about `bytes` as base64.
 *
 * The scene is "dead leaves", the usual model of a natural picture and the chart on which cameras'
 * texture is measured: discs that hide one another, with a density that falls as the cube of their
 * radius. It has equal detail at every scale, as foliage has, so it stays detailed when it is scaled
 * down. Noise like a sensor's is added, and the quality is searched until the size fits.
 */
export async function makePhoto(bytes) {
  const [WIDTH, HEIGHT, DISCS, RADIUS, NOISE] = [4032, 3024, 150_000, { least: 5, most: 600 }, 12];
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff;
  const canvas = new OffscreenCanvas(WIDTH, HEIGHT);
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.fillStyle = "gray";
  context.fillRect(0, 0, WIDTH, HEIGHT);
  for (let disc = 0; disc < DISCS; disc++) {
    const radius = Math.min(RADIUS.most, RADIUS.least / Math.sqrt(random()));
    context.fillStyle = `hsl(${random() * 160} 25% ${25 + random() * 50}%)`;
    context.beginPath();
    context.arc(random() * WIDTH, random() * HEIGHT, radius, 0, 2 * Math.PI);
    context.fill();
  }
  const image = context.getImageData(0, 0, WIDTH, HEIGHT);
  for (let at = 0; at < image.data.length; at += 4) {
    const noise = (random() - 0.5) * NOISE;
    for (let channel = 0; channel < 3; channel++) image.data[at + channel] += noise;
  }
  context.putImageData(image, 0, 0);

  let jpeg;
  for (let [low, high] = [70, 100]; low < high;) {
    const quality = (low + high) >> 1;
    const tried = await canvas.convertToBlob({ type: "image/jpeg", quality: quality / 100 });
    if (tried.size < bytes) low = quality + 1;
    else [high, jpeg] = [quality, tried];
  }
  const reader = new FileReader();
  reader.readAsDataURL(jpeg);
  await new Promise((resolve) => (reader.onload = resolve));
  return reader.result.split(",")[1];
}
