import { destinationOf } from './destination';

test.each([
  ['https://agent.example.com/back', 'web', 'agent.example.com'],
  ['https://trusted.example.com@other.example.com/', 'web', 'other.example.com'],
  ['https://localhost.example.com/', 'web', 'localhost.example.com'],
  ['https://\u0430gent.example.com/', 'web', 'xn--gent-43d.example.com'],
  ['http://localhost:6274/back', 'loopback', 'localhost:6274'],
  ['https://127.0.0.2/back', 'loopback', '127.0.0.2'],
  ['http://[::1]:8000/', 'loopback', '[::1]:8000'],
  ['editor://trusted.example.com/back', 'scheme', 'editor:'],
  ['com.example.app:/back', 'scheme', 'com.example.app:'],
])('%s leads to the %s %s', (address, kind, name) => expect(destinationOf(address)).toEqual({ kind, name }));
