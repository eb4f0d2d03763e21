// Lists the server's tools with the official TypeScript SDK, calls each, and prints their texts by name.
// Arguments: the SDK's folder, the squiggle program, and a folder to offer as a root.
const [sdk, program, added] = process.argv.slice(2);
const { pathToFileURL } = require("node:url");
const { Client } = require(`${sdk}/dist/cjs/client/index.js`);
const { StdioClientTransport } = require(`${sdk}/dist/cjs/client/stdio.js`);
const { ListRootsRequestSchema } = require(`${sdk}/dist/cjs/types.js`);

const calls = {
  search_code: { pattern: "func Lookup" },
  read_file: { file_path: `${added}/notes.txt` },
  find_symbol: { name: "store.Lookup", references: true },
  rename_symbol: { name: "store.Lookup", new_name: "Find" },
  edit_file: { file_path: "store/store.go", old_string: "Find(id string)", new_string: "Find(id string, n int)" },
  run_checks: {},
  set_goal: { goal: "rename Lookup", criteria: [{ text: "it builds", command: "go build ./..." }] },
};

async function main() {
  const client = new Client({ name: "test", version: "0" }, { capabilities: { roots: {} } });
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(added).href }] }));
  await client.connect(new StdioClientTransport({ command: program, args: ["serve"], env: process.env }));
  const texts = Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, ""]));
  for (const [name, args] of Object.entries(calls)) {
    const result = await client.callTool({ name, arguments: args });
    if (result.isError) throw new Error(result.content[0].text);
    texts[name] = result.content[0].text;
  }
  await client.close();
  console.log(JSON.stringify(texts));
}

main();
