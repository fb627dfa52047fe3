/** The hub's address as others know it, with no slash at its end. The hub writes PUBLIC_URL into the page. */
export const HUB_ADDRESS = document.documentElement.dataset['publicUrl'] || document.baseURI.slice(0, -1);
