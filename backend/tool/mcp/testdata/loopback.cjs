// Preloaded into a Node server that would listen on every interface: it takes a free port on loopback, and prints it.
const net = require("node:net");
const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.log(`PORT=${this.address().port}`));
};
