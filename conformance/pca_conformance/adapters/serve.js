// The protocol, for Node.js: node serve.js FILE FUNCTION
//
// FILE exports the function, as CommonJS or as an ES module. It gets an array of rows, and an object
// from which it unpacks the keywords that it honors: (x, { ddof, scale }). It returns, or promises,
// an object of quantities. This file is valid as either kind of module.
const KEYWORDS = [
  "n_components",
  "variance_fraction",
  "ddof",
  "scale",
  "scale_ddof",
  "whiten",
  "new_rows",
  "labels",
  "kernel",
  "gamma",
  "degree",
  "coef0",
  "regularization",
];
let fs;

// The first newline ends whatever the function left on the line.
const send = (fields) => process.stdout.write(`\n${JSON.stringify({ protocol: 1, ...fields })}\n`);
const isList = (value) => Array.isArray(value) || ArrayBuffer.isView(value);

// The rows, and a test of whether they have changed since. JavaScript has one kind of number, so
// loops/javascript.yaml asks for float64, row after row.
function read(folder, { file, shape: [n, p] }) {
  const bytes = fs.readFileSync(`${folder}/${file}`);
  const flat = new Float64Array(bytes.buffer, bytes.byteOffset, n * p);
  const at = (i, j) => flat[i * p + j];
  const rows = [];
  for (let i = 0; i < n; i++) {
    const row = [];
    for (let j = 0; j < p; j++) row.push(at(i, j));
    rows.push(row);
  }
  const intact = (row, i) => row?.length === p && row.every((v, j) => Object.is(v, at(i, j)));
  return { rows, changed: () => rows.length !== n || !rows.every(intact) };
}

function write(folder, name, value) {
  const shape = [];
  for (let inner = value; isList(inner); inner = inner[0]) shape.push(inner.length);
  const rows = shape.length === 2 ? value : [shape.length ? value : [value]];
  const width = shape.at(-1) ?? 1;
  const flat = new Float64Array(rows.length * width);
  for (let i = 0; i < rows.length; i++) {
    if (rows[i]?.length !== width) throw Error(`${name} has rows of different lengths`);
    for (let j = 0; j < width; j++) {
      if (typeof rows[i][j] !== "number") throw Error(`${name} is not an array of numbers`);
      flat[i * width + j] = rows[i][j];
    }
  }
  fs.writeFileSync(`${folder}/${name}.bin`, flat);
  return { file: `${name}.bin`, dtype: "float64", shape, order: "C" };
}

async function answer(f, { folder, data, new_rows, options, quantities }) {
  const x = read(folder, data);
  const given = { ...options, quantities, new_rows: new_rows && read(folder, new_rows).rows };
  const started = performance.now();
  let result;
  try {
    result = await f(x.rows, given);
  } catch (failure) {
    return { refusal: String(failure) };
  }
  const seconds = (performance.now() - started) / 1000;

  if (Object(result) !== result || isList(result)) {
    throw Error("the function must return an object of quantities");
  }
  const { unsupported, conventions, note } = result;
  if (unsupported) return { unsupported };
  const values = {};
  for (const name of quantities) {
    if (result[name] != null) values[name] = write(folder, name, result[name]);
  }
  return { values, conventions, note, seconds, mutated: x.changed() };
}

// The keywords that the second parameter unpacks, read from the function's source.
function keywordsOf(f) {
  const source = String(f).replace(/\/\/.*|\/\*[^]*?\*\//g, "");
  const unpacked = /^[^(]*\([^,)]*,\s*\{([^}]*)\}/.exec(source)?.[1] ?? "";
  const names = unpacked.split(",").map((entry) => /\w+/.exec(entry)?.[0]);
  return KEYWORDS.filter((keyword) => names.includes(keyword));
}

async function main(file, name) {
  fs = await import("node:fs");
  const { createInterface } = await import("node:readline");
  const { pathToFileURL } = await import("node:url");
  let exported;
  try {
    const loaded = await import(pathToFileURL(file));
    exported = { ...loaded.default, ...loaded };
    if (typeof exported[name] !== "function") throw Error(`it exports no function ${name}`);
  } catch (failure) {
    return send({ error: `${file}: ${failure.message}` });
  }
  const f = exported[name];
  const versions = { ...exported.versions, node: process.versions.node };
  const [version] = Object.values(versions);
  send({ name, version, versions, language: "javascript", keywords: keywordsOf(f) });
  for await (const line of createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    const fields = await answer(f, request).catch((failure) => ({ error: failure.message }));
    send({ id: request.id, ...fields });
  }
}

main(...process.argv.slice(2));
