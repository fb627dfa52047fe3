import type { Instance, ServerStatus, ServerTest } from '../api';
import { defineTexts } from './texts';

export type ServerFailure = NonNullable<ServerTest['failure']>;

export const failingInstance = ({ instances }: ServerStatus): Instance | undefined =>
  instances.find(({ isDown, lastFailure }) => isDown && lastFailure);

const SLOW_START_MS = 15_000;

/** Since when an instance has been starting, if that is long and it has not failed yet. */
export function slowSince({ instances }: ServerStatus, now: number): string | undefined {
  const starts = instances.flatMap(
    ({ state, isDown, startedAt }) => (state === 'starting' && !isDown && startedAt) || [],
  );
  return starts.find((at) => now - Date.parse(at) > SLOW_START_MS);
}

/** For each code, the cause and its remedy. */
export const serverFailureTexts = defineTexts<Record<ServerFailure['code'], readonly [string, string]>>(
  {
    missing_value: [
      'A variable has no value',
      'Enter the value in the definition, or set the variable for the hub and restart that.',
    ],
    command_not_found: ['The command was not found', 'Correct the command, give its full path, or install it.'],
    launch_failed: ['The process could not be started', 'Check the command’s permissions and the working directory.'],
    package_not_found: ['The package was not found', 'Check its name and version, and the mirror in the settings.'],
    install_failed: ['The package could not be installed', 'Read the output, and check the network and the mirror.'],
    port_in_use: [
      'The port is in use',
      'End the program that holds it, which may be this server, or choose another port.',
    ],
    exited: ['The process exited', 'Its output usually names the cause.'],
    start_timeout: ['It did not start in time', 'Check that it is an MCP server, or give it more time to start.'],
    hung: ['It stopped answering', 'The hub replaces it. If this goes on, read its log.'],
    unreachable: ['The address cannot be reached', 'Check the address, and that the server is running.'],
    tls: ['The secure connection failed', 'Check the server’s certificate, and that the hub trusts its issuer.'],
    unauthorized: ['The server refused the credentials', 'Check the headers in the definition.'],
    needs_sign_in: ['The hub is not signed in to it', 'An admin connects it once, for everyone who uses it.'],
    token_failed: ['No token could be had for it', 'Check OAuth in the definition, and the authorization server.'],
    http_error: ['The server answered with an error', 'Check the address and the transport.'],
    connection_lost: ['The connection was lost', 'The hub reconnects by itself. Check the server and the network.'],
    protocol: ['It does not speak MCP as expected', 'Check the transport and the protocol setting.'],
    bad_description: ['Its API description cannot be used', 'Check that it is OpenAPI 3.0 or 3.1, in JSON or YAML.'],
    closed: ['The connection was closed', 'Start the server again.'],
  },
  {
    missing_value: ['变量没有值', '请在网关的运行环境中设置该变量，或直接在定义中填入其值。'],
    command_not_found: ['找不到命令', '请更正命令、填写其完整路径，或先安装它。'],
    launch_failed: ['无法启动进程', '请检查命令的执行权限和工作目录。'],
    package_not_found: ['找不到软件包', '请检查包名、版本以及设置中的镜像源。'],
    install_failed: ['无法安装软件包', '请查看输出，并检查网络和镜像源。'],
    port_in_use: ['端口已被占用', '请结束占用该端口的程序（可能正是此服务器），或改用其他端口。'],
    exited: ['进程已退出', '原因通常可以在其输出中找到。'],
    start_timeout: ['启动超时', '请确认它是 MCP 服务器，或延长启动时限。'],
    hung: ['服务器停止响应', '网关会自动替换它。如反复出现，请查看其日志。'],
    unreachable: ['无法连接该地址', '请检查地址，并确认服务器正在运行。'],
    tls: ['安全连接失败', '请检查服务器证书，并确认网关信任其颁发机构。'],
    unauthorized: ['服务器拒绝了凭据', '请检查定义中的请求头。'],
    needs_sign_in: ['网关尚未登录该服务器', '由管理员连接一次，所有使用者即可使用。'],
    token_failed: ['无法获取服务器的令牌', '请检查定义中的 OAuth 设置以及授权服务器。'],
    http_error: ['服务器返回了错误', '请检查地址和传输方式。'],
    connection_lost: ['连接已断开', '网关会自动重连。请检查服务器和网络。'],
    protocol: ['服务器的 MCP 应答不符合预期', '请检查传输方式和协议设置。'],
    bad_description: ['无法使用其 API 描述', '请确认它是 JSON 或 YAML 格式的 OpenAPI 3.0 或 3.1 文档。'],
    closed: ['连接已关闭', '请重新启动该服务器。'],
  },
);
