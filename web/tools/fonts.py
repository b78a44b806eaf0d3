#!/usr/bin/env python3
"""Builds src/ui/fonts: JetBrains Mono, and the symbols that it lacks fitted to its cell.

Usage: fonts.py [FONT_DIRECTORY]. Needs fonttools and brotli, and the Debian packages
fonts-jetbrains-mono, fonts-dejavu-core and fonts-noto-core.
"""

import sys
import unicodedata
from pathlib import Path

from fontTools import subset
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.boundsPen import BoundsPen
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

SOURCES = Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/fonts/truetype")
OUTPUT = Path(__file__).parent.parent / "src/ui/fonts"
EM, CELL, MIDDLE = 1000, 600, 360
FALLBACKS = [
    "dejavu/DejaVuSansMono.ttf",
    "dejavu/DejaVuSans.ttf",
    "noto/NotoSansSymbols2-Regular.ttf",
    "noto/NotoSansSymbols-Regular.ttf",
]
# Arrows to dingbats, braille, and more arrows and shapes; as the unicode-range in fonts.css.
SYMBOLS = [*range(0x2190, 0x2900), *range(0x2B00, 0x2C00)]
# Strokes that must meet those of the next cell, drawn with the box piece of the same shape.
JOINING = {0x23BF: 0x2514, 0x23BE: 0x250C, 0x23CC: 0x2518, 0x23CB: 0x2510}


def text_font(weight: str) -> TTFont:
    font = TTFont(SOURCES / f"jetbrains-mono/JetBrainsMono-{weight}.ttf", recalcTimestamp=False)
    # A terminal wants no ligatures.
    subsetter = subset.Subsetter(subset.Options(layout_features=["mark"], hinting=False))
    subsetter.populate(unicodes=font.getBestCmap())
    subsetter.subset(font)
    return font


def fitted(font: TTFont, code: int, keep_place: bool):
    glyphs = font.getGlyphSet()
    glyph = glyphs[font.getBestCmap()[code]]
    outline, bounds, pen = DecomposingRecordingPen(glyphs), BoundsPen(glyphs), TTGlyphPen(None)
    glyph.draw(outline)
    glyph.draw(bounds)
    if keep_place or not bounds.bounds:
        scale, x, y = CELL / glyph.width, 0, 0
    else:
        left, bottom, right, top = bounds.bounds
        scale = min(EM / font["head"].unitsPerEm, CELL / (right - left))
        x, y = (CELL - (left + right) * scale) / 2, MIDDLE - (bottom + top) * scale / 2
    outline.replay(TransformPen(pen, (scale, 0, 0, scale, x, y)))
    return pen.glyph()


def symbol_font(text: TTFont) -> TTFont:
    fallbacks = [TTFont(SOURCES / name) for name in FALLBACKS]
    glyphs = {code: fitted(text, piece, True) for code, piece in JOINING.items()}
    for code in SYMBOLS:
        source = next((font for font in fallbacks if code in font.getBestCmap()), None)
        # Wide characters are emoji, which the system draws in colour.
        wide = unicodedata.east_asian_width(chr(code)) == "W"
        if source and not wide and code not in glyphs and code not in text.getBestCmap():
            glyphs[code] = fitted(source, code, source is fallbacks[0] or 0x2800 <= code < 0x2900)

    named = {".notdef": TTGlyphPen(None).glyph()} | {f"u{c:X}": g for c, g in sorted(glyphs.items())}
    builder = FontBuilder(EM)
    builder.setupGlyphOrder(list(named))
    builder.setupCharacterMap({code: f"u{code:X}" for code in glyphs})
    builder.setupGlyf(named)
    builder.setupHorizontalMetrics({n: (CELL, getattr(g, "xMin", 0)) for n, g in named.items()})
    builder.setupHorizontalHeader(ascent=text["hhea"].ascent, descent=text["hhea"].descent)
    builder.setupNameTable({"familyName": "Transom Symbols", "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost(keepGlyphNames=False)
    return builder.font


regular = text_font("Regular")
fonts = {"regular": regular, "bold": text_font("Bold"), "symbols": symbol_font(regular)}
for name, built in fonts.items():
    built.flavor = "woff2"
    built.save(OUTPUT / f"{name}.woff2")
