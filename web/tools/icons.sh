#!/bin/sh
# Draws the PNG icons from icon.svg. Needs rsvg-convert (Debian: librsvg2-bin).
set -eu
cd "$(dirname "$0")/../public/icons"
for size in 192 512; do rsvg-convert -w $size icon.svg -o icon-$size.png; done
# iOS and Android cut their own corners.
for size in 180 512; do rsvg-convert -w $size -b '#22232a' icon.svg -o full-$size.png; done
