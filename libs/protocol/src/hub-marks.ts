/** Names the hubs that a request has passed through. */
export const VIA_HEADER = 'x-toolway-via';

/** What a hub calls itself to its servers. */
export const HUB_CLIENT_NAME = 'toolway';
