// What `ng serve` passes on to the hub.
export default {
  '^/(api|mcp|sse|messages|rest|health|metrics|oauth|\\.well-known)([/?]|$)': {
    target: `http://127.0.0.1:${process.env.TOOLWAY_DEV_HUB_PORT || 3000}`,
    // The hub admits an Origin that equals the Host, so both must stay as the browser sent them.
    changeOrigin: false,
  },
};
