about: serves a function in a JavaScript file
toolchain: node
command: [node, "{here}/../serve.js"]
