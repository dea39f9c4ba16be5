export interface AwaySettings {
  afterSeconds: number;
  ntfyUrl?: string;
  webhookUrl?: string;
  includeText: boolean;
  sound: boolean;
  systemNotification: boolean;
  port: number;
  publicUrl?: string;
}
