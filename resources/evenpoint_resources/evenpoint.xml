<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-evenpoint">
    <comment>Evenpoint work</comment>
    <comment xml:lang="zh_CN">Evenpoint 工作文件</comment>
    <icon name="evenpoint"/>
    <glob pattern="*.evenpoint"/>
  </mime-type>
</mime-info>
