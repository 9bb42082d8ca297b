// Code on which any decent model agrees: `shelf` has these members, `greeting` is a string, and nothing tells of `qq`.

export const SAMPLE = `const shelf = { volume: 1, zebra: 2, zenith: 3, zeppelin: 4 };
function shout(greeting, qq) {
  return greeting.toUpperCase() + greeting.trim();
}
shout("hello");
shout("goodbye");
console.log(shelf.zenith);
console.log(shelf.zenith + 1);

`;

export const MEMBERS = ["volume", "zebra", "zenith", "zeppelin"];
/** The empty line that the tests type on, counted from 1. */
export const BLANK_LINE = 9;
export const GREETING = { line: 2, column: 17 };
export const QQ = { line: 2, column: 27 };
/** One hint on `greeting`, and none on `qq`. */
export const HINTED = /shout\(greeting: ~?string, qq\)/;
export const UNHINTED = /shout\(greeting, qq\) \{/;
