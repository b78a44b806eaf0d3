# Publishes an exported app on GitHub Pages. Copy this to .github/workflows/ in a repository of
# your own, whose directory app/ was written by `transom export-app app`. See docs/static-app.md.
#
# The app needs an origin that no other site shares, and all the sites of one GitHub account share
# one github.io origin. So give this site a domain of its own, or an account with no other site.
name: Publish the Transom app

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

# One deployment runs at a time, so that an older export can't finish last.
concurrency: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Check that app/ holds an export
        run: |
          if [ ! -f app/transom-export.json ]; then
            echo "::error::app/ holds no exported app. Run 'transom export-app app', and commit it."
            exit 1
          fi
      - uses: actions/upload-pages-artifact@v5
        with:
          path: app
      - id: deploy
        uses: actions/deploy-pages@v5
