// At hand: fs.readFile(path), fs.writeFile(path, text), fs.list(path), exec(command), path and console.log.
function main(inputs) {
  const lines = fs.readFile(inputs.path).trimEnd().split("\n");
  return `${path.basename(inputs.path)} has ${lines.length} lines`;
}
